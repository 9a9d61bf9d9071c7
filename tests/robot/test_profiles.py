import pytest

from xagu.errors import BadInput
from xagu.robot.loading import BUNDLED, load_profile, parse_profile
from xagu.robot.settings import settings_for

KIT = BUNDLED["kit"].read_text()
UKMARSBOT = BUNDLED["ukmarsbot"].read_text()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("track_mm", "trak_mm", "unknown key drive.trak_mm; did you mean track_mm?"),
        ("[motion]", "[motoin]", "did you mean motion?"),
        ("echo_pin", "Echo_Pin", "did you mean echo_pin?"),
        ("[body]", "[body]\ntrack_mm = 3", "did you mean drive.track_mm?"),
        ("track_mm = 130", "", "drive.track_mm is missing"),
        ("track_mm = 130", "track_mm = -1", "drive.track_mm: input should be greater"),
        ("track_mm = 130", "track_mm = nan", "drive.track_mm"),
        ("track_mm = 130", "track_mm = 130,5", "line 22"),
        ("format = 1", "format = 2", "newer Xagu"),
        ('"D9"', '"D19"', "left_wheel.pwm_pin: 'D19' is no pin"),
        ('"D7"', '"D4"', "left_wheel.direction_pins and left_wheel.encoder_pins are both D4"),
        ('"D7"', '"D0"', "D0, which carries the serial link"),
        ('"D9"', '"D13"', "left_wheel.pwm_pin is D13, which has no PWM"),
        ('"D10"\ndirection_pins = ["D11"', '"D11"\ndirection_pins = ["D10"', "Timer2"),
        ('["D2", "D4"]', '["D4", "D2"]', "needs an interrupt"),
        ('"A5"', '"A7"', "an Uno does not have"),
    ],
)
def test_a_mistake_is_named(old, new, words):
    with pytest.raises(BadInput) as refusal:
        parse_profile(KIT.replace(old, new, 1))
    assert words in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_profile_survives_a_word_processor(file, encoding):
    text = "# Robot de María\n" + KIT.replace('"kit"', "\u201ckit\u201d").replace('"D9"', "9")
    text = text.replace('"uno"', '"Uno"').replace('"L298N"', '"l298n"')
    path = file(text.replace("\n", "\r\n").encode(encoding), "robot.toml")
    assert load_profile(path) == load_profile("kit")


def test_the_ukmarsbot_is_wired_as_published():
    left, right = settings_for(parse_profile(UKMARSBOT)).wheels
    assert (left.pwm_pin, left.opposite_pin, left.clock_pin, left.b_pin) == (9, 7, 2, 4)
    assert (right.pwm_pin, right.direction_pin, right.clock_pin, right.b_pin) == (10, 8, 3, 5)
    assert left.mm_per_count == pytest.approx(1 / 3.836)
    assert right.mm_per_count == pytest.approx(-1 / 3.854)
