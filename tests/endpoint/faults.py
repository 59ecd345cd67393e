"""Responses that the scripted server's well-formed replies cannot express."""

from shared.offline import ANY, Raw, Step, events


def always(reply, times=ANY):
    return Step(reply, when=lambda request: True, times=times)


def completion(message, finish_reason="stop", **choice):
    """The same message as a plain reply or as a one-event stream, whichever was asked for."""

    def reply(request):
        if request.body.get("stream"):
            only = {"delta": message, "finish_reason": finish_reason, **choice}
            return events({"choices": [only]}, "[DONE]")
        return Raw({"choices": [{"message": message, "finish_reason": finish_reason, **choice}]})

    return reply


def delta(finish_reason=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish_reason}]}


def in_200(body):
    return lambda request: events(body) if request.body.get("stream") else Raw(body)


def error(status, message, **fields):
    return Raw({"error": {"message": message, **fields}}, status)
