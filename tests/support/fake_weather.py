"""Open-Meteo's geocoding and forecast endpoints, in their documented shapes."""

from urllib.parse import parse_qsl, urlsplit

from .http import Server


def _place(name, region, country, latitude):
    return {
        "name": name,
        "admin1": region,
        "country": country,
        "latitude": latitude,
        "longitude": 1,
    }


PLACES = [
    _place("Oslo", "Oslo", "Norway", 59.9),
    _place("Las Vegas", "New Mexico", "United States", 35.6),
    _place("Las Vegas", "Nevada", "United States", 36.2),
    _place("Springfield", "Missouri", "United States", 37.2),
    _place("Springfield", "Illinois", "United States", 39.8),
    _place("Portland", "Maine", "United States", 43.7),
    _place("Portland", "Missouri", "United States", 38.7),
    _place("Portland", "Michigan", "United States", 42.9),
    _place("London", "Ontario", "Canada", 43.0),
    _place("London", "England", "United Kingdom", 51.5),
]


class FakeWeather(Server):
    def __init__(self):
        self.forecasts = []
        self.override = None  # (body, status)
        super().__init__()

    def handle(self, exchange, _):
        url = urlsplit(exchange.path)
        query = dict(parse_qsl(url.query))
        if self.override:
            return exchange.reply(*self.override)
        if url.path == "/v1/search":
            found = [place for place in PLACES if place["name"].lower() == query["name"].lower()]
            return exchange.reply(
                {"generationtime_ms": 0.5} | ({"results": found} if found else {})
            )
        self.forecasts.append(query)
        values = {
            "temperature_2m": -3.5,
            "relative_humidity_2m": 81,
            "weather_code": 71,
            "wind_speed_10m": 12.0,
        }
        current = {name: values[name] for name in query["current"].split(",")}
        return exchange.reply({"current": {"time": "2027-01-02T09:15", "interval": 900, **current}})
