import json
from dataclasses import replace

import pytest

from tenpast.training.simulator import demo_clock
from tenpast_protocols.files.ink_json import to_json
from tenpast_protocols.files.svc import to_svc


@pytest.fixture
def recordings(tmp_path, monkeypatch):
    """Simulated clocks: P01's command and copy, and P02's command, in files that have one name."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("P01/clock.svc", "P01/copy.svc", "P02/clock.svc")):
        (path := tmp_path / "recordings" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(to_svc(demo_clock(seed)))
    (tmp_path / "manifest.csv").write_text(
        "file,participant,visit,group,condition,length_unit,time_unit\n"
        "P01/clock.svc,P01,1,=1+1,command,mm,s\n"
        "P02/clock.svc,P02,1,mci,command,mm,s\n"
        "copy,P01,1,=1+1,copy,mm,s\n"
    )
    return tmp_path / "recordings"


@pytest.fixture
def clock_file(tmp_path):
    (path := tmp_path / "clock.json").write_text(json.dumps(to_json(replace(demo_clock(), id="clock"))))
    return path
