"""The slips of someone who writes a first profile."""

import pytest

from service.core.errors import Refusal
from service.core.settings import load_town


@pytest.mark.parametrize(
    ("lines", "advice"),
    [
        ('[bodies.Fire]\nphone = "978-555-0142"', "Did you mean `fire`"),
        ('[bodies.fire]\ndispatch_phone = "978-555-0140"', "`dispatch_phone` must come before"),
        ('[bodies.fire]\nwithout = ["wetlands"]', "`without` must come before"),
    ],
)
def test_a_slip_is_named_with_its_remedy(tmp_path, lines, advice):
    (profile := tmp_path / "town.toml").write_text(f'based_on = "rockport"\n{lines}')
    with pytest.raises(Refusal, match=advice):
        load_town(str(profile))
