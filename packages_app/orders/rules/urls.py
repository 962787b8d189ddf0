from django.urls import path

from packages_app.orders.rules import views

urlpatterns = [
    path("orders/rules/", views.rule_list, name="rules"),
    path("orders/rules/new/", views.edit_rule, name="new-rule"),
    path("orders/rules/<int:pk>/", views.edit_rule, name="rule"),
    path("orders/rules/<int:pk>/move/", views.move_rule, name="move-rule"),
    path("orders/rules/<int:pk>/switch/", views.switch_rule, name="switch-rule"),
    path("orders/rules/<int:pk>/delete/", views.delete_rule, name="delete-rule"),
]
