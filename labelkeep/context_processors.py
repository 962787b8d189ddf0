from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from labelkeep import navigation
from labelkeep.demo import practice_shop
from labelkeep.embedded_sandbox import embedded_sandbox
from labelkeep.status import banner


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "demo": settings.DEMO,
        "sandbox": embedded_sandbox.sandbox,
        "practice_shop_url": practice_shop.url(),
        "navigation": SimpleLazyObject(lambda: navigation.links(request)),
        "banner": SimpleLazyObject(banner.current),
    }
