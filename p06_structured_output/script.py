"""Scripted replies for --offline. They stand in for the model only."""

from shared.offline import Step, call

VALID = '{"order_id": "A-1042", "status": "shipped", "items": 3, "arrives": "2026-03-14"}'

SCRIPT = [
    Step(call("get_order", order_id="A-1042")),
    Step("Order A-1042 has shipped. Its 3 items should arrive on 14 March.", after="get_order"),
    # An endpoint that ignores the schema: first a date that is not one, then a code fence.
    Step(VALID.replace("2026-03-14", "14 March"), when=lambda request: not request.tools),
    Step(f"```json\n{VALID}\n```", when=lambda request: "arrives: Input should" in request.user),
]
