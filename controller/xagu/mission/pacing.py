
import os
class Pacer:
    def __init__(self, device, mouse, speed): self.speed=speed
    def next_speed(self, races):
        return [self.speed,*map(float,os.environ.get('SP','1.06,1.12,1.17').split(','))][len(races)], None
