"""The real ATmega328P image on libsimavr, in the physical world."""
