"""One direction of a serial link."""

from collections import deque
from random import Random

from xagu_sim.faults import Faults

BITS_PER_BYTE = 10
SPIKES_PER_WRITE = 0.02


class Line:
    """Bytes take time to send and to travel. They may be damaged, but never overtake."""

    def __init__(self, baud: int, delay_s: float, faults: Faults, random: Random) -> None:
        self._byte_s = BITS_PER_BYTE / baud
        self._delay_s = delay_s
        self._spike_s = faults.spike_s
        self._random = random
        any_kind = faults.rates["damaged-bytes"] / 3
        self._odds = [
            faults.rates[f"{kind}-bytes"] + any_kind for kind in ("lost", "flipped", "repeated")
        ]
        self._free_s = 0.0
        self._travelling: deque[tuple[float, bytes]] = deque()

    def put(self, now_s: float, data: bytes) -> None:
        delay_s = self._delay_s
        if self._spike_s and self._random.random() < SPIKES_PER_WRITE:
            delay_s += self._random.uniform(0, self._spike_s)
        self._free_s = max(self._free_s, now_s + delay_s) + len(data) * self._byte_s
        self._travelling.append((self._free_s, self._damage(data) if any(self._odds) else data))

    def next_arrival_s(self, latest_s: float) -> float:
        return min(self._travelling[0][0], latest_s) if self._travelling else latest_s

    def take(self, now_s: float) -> bytes:
        data = b""
        while self._travelling and self._travelling[0][0] <= now_s:
            data += self._travelling.popleft()[1]
        return data

    def _damage(self, data: bytes) -> bytes:
        lost, flipped, repeated = self._odds
        damaged = bytearray()
        for byte in data:
            luck = self._random.random()
            if luck >= lost + flipped + repeated:
                damaged.append(byte)
            elif luck >= lost + flipped:
                damaged += bytes([byte, byte])
            elif luck >= lost:
                one_bit, any_bits = 1 << self._random.randrange(8), self._random.randrange(1, 256)
                damaged.append(byte ^ self._random.choice([one_bit, any_bits]))
        return bytes(damaged)
