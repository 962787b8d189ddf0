from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from labelkeep.embedded_sandbox import practice_carrier
from labelkeep.status import banner


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "demo": settings.DEMO,
        "practice_sandbox": practice_carrier.sandbox,
        "banner": SimpleLazyObject(banner.current),
    }
