"""A scripted endpoint that does everything well, for --offline."""

import base64
import json
import re
import zlib

from p02_quickstart.probe import picture
from p02_quickstart.probe.checks import TRIP
from shared.offline import ANY, Raw, Reply, Request, Step, call


def well_behaved(request: Request) -> str | Reply | Raw:
    if not isinstance(request.body["messages"], list):
        return Raw({"error": {"message": "messages must be a list"}}, 400)
    if request.results:
        return request.result
    if forced := request.body.get("tool_choice"):
        return call(forced["function"]["name"], times=1)
    if request.tools == ["book_trip"]:
        return call("book_trip", **TRIP)
    if request.tools:
        cities = re.findall("Shanghai|Lima", request.user)
        return sum((call("get_weather", city=city) for city in cities), Reply())
    if "response_format" in request.body:
        return json.dumps({"city_name": "Lima", "district_total": 43})
    if isinstance(parts := request.messages[-1]["content"], list):
        return _stripes(parts[1]["image_url"]["url"])
    numbers = re.findall(r"\d{4,}", " ".join(message["content"] for message in request.messages))
    return ", ".join(numbers) or "Hello."


def _stripes(url: str) -> str:
    png = base64.b64decode(url.partition(",")[2])
    pixels = zlib.decompressobj().decompress(png.partition(b"IDAT")[2])
    names = {colour: name for name, colour in picture.COLOURS.items()}
    starts = range(1, len(pixels) // picture.HEIGHT, picture.STRIPE * 3)
    return ", ".join(names[pixels[start : start + 3]] for start in starts)


SCRIPT = [Step(well_behaved, when=lambda request: True, times=ANY)]
