from django.urls import path

from packages_app.packages.views import actions, autofill, decisions, detail, hints, listing, register, voiding

app_name = "packages"
urlpatterns = [
    path("register/", register.register, name="register"),
    path("address-labels/", register.address_labels, name="address-labels"),
    path("address-book/", autofill.suggestions, name="suggestions"),
    path("read-address/", autofill.read_address, name="read-address"),
    path("packages/<int:pk>/forget/", autofill.forget, name="forget"),
    path("packages/<int:pk>/last/", autofill.last_package, name="last"),
    path("packages/<int:pk>/boxes/", autofill.boxes, name="boxes"),
    path("packages/<int:pk>/again/", register.again, name="again"),
    path("packages/<int:pk>/return/", register.return_label, name="return"),
    path("prices/", hints.prices, name="prices"),
    path("address-advice/", hints.address_advice, name="address-advice"),
    path("customs-need/", hints.customs_need, name="customs-need"),
    path("packages/", listing.package_list, name="list"),
    path("packages/void/", voiding.void_selection, name="void-selection"),
    path("packages/<int:pk>/", detail.detail, name="detail"),
    path("packages/<int:pk>/fix/", register.fix, name="fix"),
    path("packages/<int:pk>/reship/", register.reship, name="reship"),
    path("packages/<int:pk>/replacement/", register.replacement, name="replacement"),
    path("packages/<int:pk>/approve/", actions.approve, name="approve"),
    path("packages/<int:pk>/retry/", actions.retry, name="retry"),
    path("packages/<int:pk>/cancel/", actions.cancel, name="cancel"),
    path("packages/<int:pk>/decide/", decisions.decide, name="decide"),
    path("packages/<int:pk>/correct/", decisions.correct, name="correct"),
    path("packages/<int:pk>/not-bought/", actions.not_bought, name="not-bought"),
    path("packages/<int:pk>/upload/", actions.upload, name="upload"),
]
