def test_an_unknown_command_is_bad_input(mscsim):
    assert mscsim("frobnicate", status=2).stderr


def test_the_version_goes_to_stdout(mscsim):
    assert "0.1" in mscsim("--version").stdout
