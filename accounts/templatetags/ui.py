"""Tags and filters that every template has."""

from datetime import datetime, timedelta
from functools import cache
from typing import Any

from django import template
from django.forms import BoundField, CheckboxInput, CheckboxSelectMultiple
from django.templatetags.static import static
from django.utils import dateformat, timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from blocks.wording import counted

register = template.Library()

STATUSES = {  # The word, the icon and the tone.
    "queued": ("Queued", "circle-dashed", ""),
    "running": ("Running", "loader-circle", "running"),
    "paused": ("Waiting", "circle-pause", ""),
    "needs_you": ("Needs you", "user-check", "warning"),
    "completed": ("Succeeded", "circle-check", "success"),
    "partial": ("Partly done", "triangle-alert", "warning"),
    "failed": ("Failed", "circle-x", "danger"),
    "timed_out": ("Timed out", "clock-alert", "danger"),
    "terminated": ("Stopped", "circle-stop", ""),
    "canceled": ("Cancelled", "circle-slash", ""),
    "skipped": ("Skipped", "circle-minus", ""),
    "": ("Not started", "circle-dashed", ""),
}


@cache
def _sprite() -> str:
    return static("vendor/lucide/sprite.svg")


@register.simple_tag
def icon(name: str, size: str = "") -> SafeString:
    """A Lucide icon. `size` may be "sm"."""
    return format_html(
        '<svg class="icon{}" aria-hidden="true"><use href="{}#{}"/></svg>',
        size and f" icon--{size}",
        _sprite(),
        name,
    )


@register.simple_tag
def status(name: str | None, pill: bool = False, failed: int = 0) -> SafeString:
    """A run's or block's status, always as an icon and a word."""
    word, symbol, tone = STATUSES[name or ""]
    if name == "partial" and failed:
        word = f"{counted(failed, 'item')} failed"
    classes = (f" status--{tone}" if tone else "") + (" status--pill" if pill else "")
    return format_html('<span class="status{}">{}{}</span>', classes, icon(symbol), word)


@register.filter
def status_word(name: str) -> str:
    return STATUSES[name][0]


@register.filter
def took(duration: timedelta | None) -> str:
    if duration is None:
        return ""
    seconds = max(duration.total_seconds(), 0)
    if seconds < 10:
        return f"{seconds:.1f}s"
    days, hours = duration.days, duration.seconds // 3600
    minutes, seconds = divmod(duration.seconds % 3600, 60)
    if days:
        return f"{days}d {hours}h"
    if hours:
        return f"{hours}h {minutes}m"
    return f"{minutes}m {seconds}s" if minutes else f"{seconds}s"


@register.filter
def when(moment: datetime | None) -> str:
    """`Today, 08:00` or `4 Dec, 09:00`, in the reader's time zone."""
    if not moment:
        return ""
    local, today = timezone.localtime(moment), timezone.localdate()
    day = {0: "Today", -1: "Yesterday", 1: "Tomorrow"}.get((local.date() - today).days)
    day = day or dateformat.format(local, "j M" if local.year == today.year else "j M Y")
    return f"{day}, {local:%H:%M}"


@register.filter
def when_and_zone(moment: datetime) -> str:
    """For a first visit, as by an emailed link, the reader's zone is not known yet."""
    return f"{when(moment)} {timezone.localtime(moment):%Z}"


@register.filter
def control(field: BoundField) -> Any:
    """A form field's widget, in our style."""
    is_checkbox = isinstance(field.field.widget, CheckboxInput | CheckboxSelectMultiple)
    return field.as_widget(attrs={} if is_checkbox else {"class": "input"})
