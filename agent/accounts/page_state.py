"""What a page must still know after a reload or a restart, such as a lesson's results."""

from typing import Any

from sqlalchemy import delete, insert, select

from ..storage.catalogue import Catalogue
from ..storage.schema import page_state
from .profiles import Account

COMPUTERS_OWNER = 0  # no profile has this id


class PageState:
    """Values by name, for one user. Without an account, for whoever owns this computer."""

    def __init__(self, catalogue: Catalogue, account: Account | None = None) -> None:
        self._catalogue = catalogue
        self._account = account

    def get(self, name: str, default: Any = None) -> Any:
        query = select(page_state.c.value).where(self._is_mine(), page_state.c.name == name)
        return default if (value := self._catalogue.scalar(query)) is None else value

    def set(self, name: str, value: Any) -> None:
        """Plain JSON. None removes it."""
        profile = self._account.ensure().id if self._account else None
        row = {"owner": profile or COMPUTERS_OWNER, "profile": profile, "name": name}
        this = delete(page_state).where(self._is_mine(), page_state.c.name == name)
        with self._catalogue.begin() as db:
            db.execute(this)
            if value is not None:
                db.execute(insert(page_state), row | {"value": value})

    def clear(self) -> None:
        self._catalogue.write(delete(page_state).where(self._is_mine()))

    def _is_mine(self) -> Any:
        if self._account is None:
            return page_state.c.owner == COMPUTERS_OWNER
        return page_state.c.owner == (profile.id if (profile := self._account.find()) else None)
