"""A flag that takes one value never drops a second one."""

import pytest
import typer.main

from cards_bench.cli import build


def single_flags(command, words=()):
    for name, child in getattr(command, "commands", {}).items():
        yield from single_flags(child, (*words, name))
    for option in command.params:
        if option.param_type_name == "option" and not (option.is_flag or option.multiple):
            yield command, words, option.opts[0]


def test_every_flag_of_every_command_refuses_two_values():
    flags = list(single_flags(typer.main.get_command(build())))
    assert {(("run",), "--seed"), (("train", "l1"), "--corpus")} <= {(words, flag) for _, words, flag in flags}
    for command, words, flag in flags:
        with pytest.raises(Exception, match=f"{flag} takes one value, but is given both '1' and '2'"):
            command.make_context(words[-1], [flag, "1", f"{flag}=2"])


def test_the_command_says_so_and_plays_nothing(cli, tmp_path):
    status, _, err = cli("run", "Cards-v0", "--board", "a.txt", "--team", "random,random", "--board", "b.txt")
    assert status == 2 and "--board takes one value, but is given both 'a.txt' and 'b.txt'" in err
    assert not (tmp_path / "runs").exists()


def test_equal_values_and_repeatable_flags_pass():
    run = typer.main.get_command(build()).commands["run"]
    given = run.make_context("run", ["--seed", "1", "--seed=1", "--team", "a,b", "--team", "--seed"]).params
    assert given["seed"] == 1 and list(given["team"]) == ["a,b", "--seed"]
