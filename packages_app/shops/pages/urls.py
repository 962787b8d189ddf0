from django.urls import path

from packages_app.shops.pages import sync_button, views

app_name = "shops"
urlpatterns = [
    path("shops/", views.shop_list, name="list"),
    path("shops/sync/", sync_button.sync_all, name="sync"),
    path("shops/new/", views.edit, name="new"),
    path("shops/<int:pk>/", views.edit, name="edit"),
    path("shops/<int:pk>/pause/", views.set_paused, {"paused": True}, name="pause"),
    path("shops/<int:pk>/resume/", views.set_paused, {"paused": False}, name="resume"),
    path("shops/<int:pk>/delete/", views.delete, name="delete"),
]
