"""A race in a board's EEPROM: a StoreHeader, the Settings, and then the legs and bends."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from xagu.protocol.messages import Command, Leg, PartKind, Save, Step
from xagu.protocol.records import Wire, pack, size_of
from xagu.protocol.settings import Settings, configuring

STORE_FORMAT = 1
STORE_BYTES = 1024  # an ATmega328P's
_CHECKSUM_BYTES = 4
_SAVED_AT_ONCE = 240


@dataclass(frozen=True)
class Starter:
    """What a robot must know to race with no host."""

    hand_mm: Annotated[int, Wire("u8", "anything nearer to the front sensor is a hand")]
    button_pin: Annotated[int, Wire("u8", "or NO_PIN")]
    pressed_high: Annotated[bool, Wire("u8", "if not, the pin is pulled up")]
    blind_ticks: Annotated[int, Wire("u8", "with no wall in sight for this long it stops; 0: never")]


@dataclass(frozen=True)
class StoreHeader:
    """At address 0. A store is ignored unless its checksum, format and parts are right."""

    checksum: Annotated[int, Wire("u32", "CRC-32 of all that follows it, to the last step")]
    format: Annotated[int, Wire("u8", "STORE_FORMAT")]
    parts: Annotated[PartKind, Wire("u16", "of the sketch that it is for")]
    steps: Annotated[int, Wire("u8", "how many legs and bends follow the Settings")]
    starter: Annotated[Starter, Wire("record", "how it sets off and gives up")]


MOST_STEPS = (STORE_BYTES - size_of(StoreHeader) - size_of(Settings)) // size_of(Leg)


def store_image(
    parts: PartKind, starter: Starter, settings: Settings, steps: Sequence[Step]
) -> bytes:
    header = StoreHeader(0, STORE_FORMAT, parts, len(steps), starter)
    body = b"".join(map(pack, (settings, *steps)))
    checksum = zlib.crc32(pack(header)[_CHECKSUM_BYTES:] + body)
    return pack(replace(header, checksum=checksum)) + body


def checksum_of(image: bytes) -> int:
    return int.from_bytes(image[:_CHECKSUM_BYTES], "little")


def saving_commands(image: bytes) -> Iterator[Command]:
    """The format is cleared first and written last, so no store is ever half of two.

    With no image, they only clear it.
    """
    format_at = _CHECKSUM_BYTES
    unmarked = image and image[:format_at] + b"\0" + image[format_at + 1 :]
    pieces = [
        (format_at, b"\0"),
        *((at, unmarked[at : at + _SAVED_AT_ONCE]) for at in range(0, len(image), _SAVED_AT_ONCE)),
        (format_at, image[format_at : format_at + 1]),
        (0, b""),  # it is taken only once the one before is written
    ]
    for address, data in pieces:
        yield from configuring(data)
        yield Save(address, len(data))
