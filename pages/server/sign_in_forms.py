"""The sign-in forms. They are plain HTML, because only an HTTP answer can set a cookie."""

import asyncio
import re
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from threadglass import RateError, ThreadglassError

from .resources import shared_sign_ins

COOKIE = "threadglass"
JOIN, TEACHER = "/join", "/teacher"
MAX_FORM_BYTES = 16_000
FOLDER = Path(__file__).parent


async def answer_form(request: Request) -> Response:
    path = request.scope["path"]
    earlier = request.cookies.get(COOKIE, "")
    if request.method != "POST":
        return await asyncio.to_thread(_offer_form, path, request.query_params, earlier)
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_FORM_BYTES:
            return PlainTextResponse("That is more than this form takes.", 413)
    fields = dict(parse_qsl(body.decode(errors="replace")))
    try:
        address = request.client.host if request.client else ""
        token = await asyncio.to_thread(_admit, path, fields, address, earlier)
    except ThreadglassError as error:
        return _form(path, fields, str(error), 429 if isinstance(error, RateError) else 403)
    # Only a page of ours: `//elsewhere` would lead to another site.
    is_ours = re.fullmatch(r"/[a-z]*(\?[!-~]*)?", back := fields.get("next", ""))
    response = RedirectResponse(back if is_ours else "/class" if path == TEACHER else "/", 303)
    # No age is set, so a shared computer forgets the sign-in when its browser closes.
    response.set_cookie(
        COOKIE, token, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
    return response


def _offer_form(path: str, query: Mapping[str, str], token: str) -> Response:
    """It also says whether this browser is signed in, or why it no longer is."""
    if not token:
        return _form(path, query)
    if sign_in := shared_sign_ins().who(token):
        name = escape(sign_in.student.name) if sign_in.student else "the teacher"
        note = f'This browser is signed in. <a href="/">Go on as {name}</a>'
        return _form(path, query, note=note)
    ended = shared_sign_ins().why_not(token)
    if ended.was_teacher and path == JOIN and "code" not in query:
        return RedirectResponse(f"{TEACHER}?{urlencode(query)}", 303)
    return _form(path, query, note=escape(ended.reason))


def _admit(path: str, fields: Mapping[str, str], address: str, earlier: str) -> str:
    sign_ins = shared_sign_ins()
    admit = sign_ins.admit_teacher if path == TEACHER else sign_ins.admit_student
    names = ["secret"] if path == TEACHER else ["code", "name", "passcode"]
    return admit(*(fields.get(name, "") for name in names), address=address, earlier=earlier)


def _form(
    path: str, fields: Mapping[str, str], problem: str = "", status: int = 200, note: str = ""
) -> Response:
    values = {name: escape(fields.get(name, "")) for name in ("code", "name", "next")}
    values["problem"] = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    values["problem"] += f'<p role="status">{note}</p>' if note else ""  # it is HTML already
    values["form"] = _template(f"{path[1:]}.html").substitute(values)
    values["logo"] = (FOLDER.parent / "ui/assets/logo.svg").read_text(encoding="utf-8")
    return HTMLResponse(_template("frame.html").substitute(values), status)


def _template(name: str) -> Template:
    return Template((FOLDER / name).read_text(encoding="utf-8"))
