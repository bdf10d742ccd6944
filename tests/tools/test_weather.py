import asyncio

import pytest

from threadglass import ToolError
from threadglass.agent.settings import load_settings
from threadglass.agent.tools.weather import weather_in

from ..support.http import free_port


def ask(place, **overrides):
    return asyncio.run(weather_in(place, load_settings(**overrides)))


def test_the_result_is_short_timestamped_and_credited():
    assert ask("oslo") == (
        "Weather in Oslo, Norway at 2027-01-02 09:15 local time: snow, -3.5 °C, humidity 81%, "
        "wind 12 km/h. (Weather data by Open-Meteo.com, CC BY 4.0)"
    )


@pytest.mark.parametrize(
    ("place", "words", "latitude"),
    [
        ("Las Vegas NV", "in Las Vegas, Nevada", "36.2"),
        ("Las Vegas New Mexico", "in Las Vegas, New Mexico", "35.6"),
        ("Springfield, IL", "in Springfield, Illinois", "39.8"),
        ("Springfield", "There is also Springfield, Illinois", "37.2"),
        ("London, U.K.", "in London, England, United Kingdom at", "51.5"),
        ("Portland, MI", "in Portland, Michigan", "42.9"),
        ("Portland Mich.", "in Portland, Michigan", "42.9"),
        ("Portland, MA", "No Portland was found in MA", "43.7"),
        ("Oslo, Peru", "No Oslo was found in Peru", "59.9"),
    ],
)
def test_the_chosen_place_is_named(weather, place, words, latitude):
    assert words in ask(place)
    assert weather.forecasts[0]["latitude"] == latitude


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        (None, "knows no place"),
        (({"error": True, "reason": "Limit exceeded"}, 429), "too many requests"),
        (({"error": True, "reason": "Bad count"}, 400), "Bad count"),
        (("Sorry, we are busy", 200), "could not be read"),
        (({"results": [{"name": "x"}]}, 200), "could not be read"),
        (("<html>", 502), "HTTP 502"),
    ],
)
def test_failures_name_their_cause(weather, override, cause):
    weather.override = override
    with pytest.raises(ToolError, match=cause):
        ask("Xyzzy Plugh")


def test_offline_it_says_so():
    with pytest.raises(ToolError, match="offline"):
        ask("Oslo", geocoding_url=f"http://127.0.0.1:{free_port()}/")
