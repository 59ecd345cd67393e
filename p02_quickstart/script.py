"""Scripted replies for --offline. They stand in for the model only."""

from shared.offline import Step, call

SCRIPT = [
    Step(call("get_weather", city="Shanghai")),
    Step(lambda request: f"The weather service says: {request.result}", after="get_weather"),
]
