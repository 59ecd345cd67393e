"""Where a decision comes from: a flag, or a person at the terminal. There is no default answer."""

import getpass
import json
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from p03_tools.registry import Registry
from p09_approvals.decisions import Action, Decision, approve, edit, reject
from shared.errors import ConfigError
from shared.runner import Run

SHORT_ID = 8
PAST = {"approve": "approved", "edit": "edited", "reject": "rejected"}


def flags(parser: ArgumentParser) -> None:
    add, one_of = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("--ask", action="store_true", help="with --offline: make the decisions yourself")
    add("--thread", metavar="ID", help="come back to a thread, to see or decide its actions")
    one_of("--approve", metavar="ACTION", help="run this action as shown")
    one_of("--edit", metavar="ACTION", help="run it with the changes in --args")
    one_of("--reject", metavar="ACTION", help="do not run it, and give the model --reason")
    add("--args", metavar="JSON", help="the arguments to change, as a JSON object")
    add("--reason", help="why the action is rejected")
    add("--by", metavar="NAME", help="who decides (default: your login name)")


def refuse_bad_flags(args: Namespace) -> None:
    if args.thread is not None and args.prompt is not None:
        raise ConfigError("--thread comes back to a run, and PROMPT starts one. Drop one of them.")
    if args.thread is None and _named(args) is not None:
        raise ConfigError("A decision needs --thread ID. The paused run printed the command.")
    for flag, detail in (("edit", "args"), ("reject", "reason")):
        if (getattr(args, flag) is None) != (getattr(args, detail) is None):
            raise ConfigError(f"--{flag} and --{detail} go together. Give both or neither.")


def from_flags(
    run: Run, waiting: list[Action], decided: dict[str, Decision], registry: Registry
) -> Decision | None:
    """The decision typed on the command line, unless there is none or it was made before."""
    args, named = run.args, _named(run.args)
    if named is None:
        return None
    known = [*waiting, *(each["action"] for each in decided.values())]
    action = next((each for each in known if named in (each["id"], each["id"][:SHORT_ID])), None)
    if action is None:
        choices = ", ".join(each["id"][:SHORT_ID] for each in waiting) or "none"
        raise ConfigError(f"This thread has no action {named!r}. Waiting: {choices}.")
    if args.approve:
        decision = approve(action, by=who_decides(args))
    elif args.edit:
        decision = edit(action, _changes(args.args), registry, by=who_decides(args))
    else:
        decision = reject(action, args.reason, by=who_decides(args))
    if (first := decided.get(action["id"])) is None:
        return decision
    if first["answer"] != decision["answer"]:
        raise ConfigError(f"The first decision stands: {describe(first)}")
    run.terminal.say("That was already decided, and is not done again.", "yellow")
    return None


def from_terminal(run: Run, action: Action, registry: Registry) -> Decision | None:
    """None means later, as it does when there is nobody to ask."""
    if run.args.json or _named(run.args) or not (sys.stdin.isatty() and sys.stdout.isatty()):
        return None
    by = who_decides(run.args)
    run.terminal.spin(None)
    run.terminal.say(f"? {exactly(action)}", "bold yellow")
    while True:
        try:
            match input("[a]pprove, [e]dit, [r]eject or [l]ater: ").strip().lower():
                case "a" | "approve":
                    return approve(action, by=by)
                case "e" | "edit":
                    return edit(action, _changes(input("Changes, as JSON: ")), registry, by=by)
                case "r" | "reject":
                    return reject(action, input("Reason: "), by=by)
                case "l" | "later":
                    return None
        except ConfigError as error:
            run.terminal.say(str(error), "red")
        except (EOFError, KeyboardInterrupt):
            return None


def how_to_decide(args: Namespace, thread_id: str, waiting: list[Action]) -> str:
    command = f"python -m p09_approvals{' --offline' * args.offline} --thread {thread_id}"
    first = waiting[0]["id"][:SHORT_ID]
    return "\n".join(
        [
            "Paused. These actions have not been run:",
            *(f"  {action['id'][:SHORT_ID]} {exactly(action)}" for action in waiting),
            "Decide each one from this folder, now or later:",
            f"  {command} --approve {first}",
            f"""  {command} --edit {first} --args '{{"NAME": "VALUE"}}'""",
            f"  {command} --reject {first} --reason WHY",
        ]
    )


def describe(decision: Decision) -> str:
    answer = decision["answer"]
    line = f"{exactly(decision['action'])} {PAST[answer['type']]} by {decision['by']}"
    if answer["type"] == "edit":
        line += f" to {_json(answer['edited_action']['args'])}"
    if answer["type"] == "reject":
        line += f" with the reason {_json(answer['message'])}"
    return f"{line} at {decision['at']}"


def exactly(action: Action) -> str:
    return f"{action['tool']} {_json(action['args'])}"


def _json(value: object) -> str:
    """Never cut short, and with invisible characters spelt out."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)


def _changes(text: str) -> dict[str, Any]:
    try:
        return TypeAdapter(dict[str, Any]).validate_json(text)
    except ValidationError:
        raise ConfigError('Write the changes as a JSON object, such as {"amount": 50}.') from None


def _named(args: Namespace) -> str | None:
    return next((each for each in (args.approve, args.edit, args.reject) if each is not None), None)


def who_decides(args: Namespace) -> str:
    try:
        return getpass.getuser() if args.by is None else str(args.by)
    except (KeyError, OSError):  # a container's user may have no name
        raise ConfigError("Say who decides, with --by NAME.") from None
