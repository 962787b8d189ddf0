from django.urls import path

from labelkeep.status.views import bulk, doubts, operators, overview

app_name = "status"
urlpatterns = [
    path("status/", overview.overview, name="overview"),
    path("status/providers/<int:pk>/pause/", overview.set_paused, {"paused": True}, name="pause"),
    path("status/providers/<int:pk>/resume/", overview.set_paused, {"paused": False}, name="resume"),
    path("status/providers/<int:pk>/probe/", overview.probe, name="probe"),
    path("status/providers/<int:pk>/move/", bulk.move_pending, name="move"),
    path("status/attention/", bulk.bulk_action, name="act"),
    path("status/doubts/", doubts.choose, name="doubts"),
    path("status/doubts/settle/", doubts.settle, name="settle"),
    path("status/voids/", overview.mark_voids_done, name="voids"),
    path("banner/", operators.refresh_banner, name="banner"),
    path("ready-to-print/", operators.ready, name="ready"),
    path("ready-to-print/print/", operators.print_ready, name="print-ready"),
    path("ready-to-print/clear/", operators.clear_ready, name="clear-ready"),
]
