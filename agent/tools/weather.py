"""The weather from Open-Meteo, or the reason why there is none. Nothing is ever made up."""

from collections.abc import Iterator
from typing import Any

import httpx
from langchain_core.tools import tool
from langgraph.prebuilt import ToolRuntime
from pydantic import HttpUrl

from ..context import Context
from ..errors import ToolError
from ..settings import Settings, is_loopback
from .regions import stands_for

CREDIT = "Weather data by Open-Meteo.com, CC BY 4.0"
CREDIT_URL = "https://open-meteo.com/"
TIMEOUT_SECONDS = 10
MAX_PLACE_LENGTH = 100

# WMO weather codes, as far as Open-Meteo uses them.
CONDITIONS = {
    (0,): "clear sky",
    (1,): "mostly clear",
    (2,): "partly cloudy",
    (3,): "overcast",
    (45, 48): "fog",
    (51, 53, 55): "drizzle",
    (56, 57, 66, 67): "freezing rain or drizzle",
    (61,): "light rain",
    (63,): "rain",
    (65,): "heavy rain",
    (71, 73, 77): "snow",
    (75,): "heavy snow",
    (80, 81, 82): "rain showers",
    (85, 86): "snow showers",
    (95,): "thunderstorm",
    (96, 99): "thunderstorm with hail",
}


@tool
async def get_weather(place: str, runtime: ToolRuntime[Context]) -> str:
    """Get the current weather in a city, such as "Oslo" or "Springfield, Illinois"."""
    return await weather_in(place, runtime.context.settings)


get_weather.metadata = {"fresh_seconds": 600}


async def weather_in(place: str, settings: Settings) -> str:
    if not 2 <= len(place.strip()) <= MAX_PLACE_LENGTH:
        raise ToolError(f"Name a place in 2 to {MAX_PLACE_LENGTH} characters.")
    try:
        found, note = await _locate(place.strip(), settings)
        forecast = await _get(
            settings.forecast_url,
            latitude=found["latitude"],
            longitude=found["longitude"],
            current="temperature_2m,relative_humidity_2m,weather_code,wind_speed_10m",
            timezone="auto",
        )
        now = forecast["current"]
        skies = [words for codes, words in CONDITIONS.items() if now["weather_code"] in codes]
        return (
            f"Weather in {_full_name(found)} at {now['time'].replace('T', ' ')} local time: "
            f"{skies[0] if skies else 'conditions unknown'}, {now['temperature_2m']:g} °C, "
            f"humidity {now['relative_humidity_2m']:g}%, wind {now['wind_speed_10m']:g} km/h."
            f"{note} ({CREDIT})"
        )
    except httpx.HTTPError:
        cause = "Open-Meteo cannot be reached. This computer may be offline"
    except (ValueError, LookupError, TypeError, AttributeError):
        cause = "Open-Meteo's answer could not be read"
    except ToolError as error:
        cause = str(error)
    raise ToolError(f"No weather for {place}: {cause}.")


async def _locate(place: str, settings: Settings) -> tuple[dict[str, Any], str]:
    for name, region in _readings(place):
        results = (await _get(settings.geocoding_url, name=name, count=100)).get("results")
        if results:
            found = next((result for result in results if _lies_in(result, region)), None)
            if found is None:
                note = f" No {name} was found in {region}, so this may be another place."
                return results[0], note
            namesakes = [r for r in results if r["name"] == found["name"] and r is not found]
            if namesakes and not region:
                return found, f" There is also {_full_name(namesakes[0])}."
            return found, ""
    raise ToolError("Open-Meteo knows no place of that name")


def _readings(place: str) -> Iterator[tuple[str, str]]:
    """(name, region). The service often finds `Las Vegas` but not `Las Vegas NV`."""
    yield place, ""
    name, comma, region = place.partition(",")
    words = place.split()
    if comma:
        yield name.strip(), region.partition(",")[0].strip()
    else:
        for cut in range(len(words) - 1, max(len(words) - 3, 0), -1):
            yield " ".join(words[:cut]), " ".join(words[cut:])


def _lies_in(result: dict[str, Any], region: str) -> bool:
    names = (result.get(field, "") for field in ("admin1", "country", "country_code"))
    return not region or any(stands_for(region, name) for name in names)


def _full_name(result: dict[str, Any]) -> str:
    parts = (result["name"], result.get("admin1"), result.get("country"))
    return ", ".join(dict.fromkeys(filter(None, parts)))


async def _get(url: HttpUrl, **query: str | float) -> Any:
    local = is_loopback(url.host or "")
    async with httpx.AsyncClient(timeout=TIMEOUT_SECONDS, trust_env=not local) as client:
        response = await client.get(httpx.URL(str(url)).copy_merge_params(query))
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise ToolError("Open-Meteo has had too many requests (HTTP 429). Try again later")
    if response.status_code == httpx.codes.BAD_REQUEST:
        raise ToolError(f"Open-Meteo refused the request ({response.json()['reason']:.200})")
    if not response.is_success:
        raise ToolError(f"Open-Meteo answered with HTTP {response.status_code}")
    return response.json()
