"""Putting each of a package's problems beside its field, and the cursor in the first."""

from django.utils.translation import gettext_lazy as _

from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.package import EXTRA_FIELDS, SIZE_FIELDS, PackageForm


def show_problems(form: PackageForm, problems: dict[str, str]) -> None:
    """`problems` are by path, as `Invalid` has them."""
    for path, message in problems.items():
        if path.startswith("more_boxes."):
            place, own_path = path.split(".", 2)[1:]
            _show_of_box(form, int(place) + 2, own_path, message)
        elif path == "customs" or path.startswith("customs.lines."):
            _show_of_box(form, 1, path, message)
        else:
            _show(form, path, message)


def _show(form: PackageForm, path: str, message: str) -> None:
    field = form_field_of(path)
    if field not in form.fields or field in ("provider", "sender"):
        about_sender = path.startswith("sender.")
        form.add_error(None, _("Sender: %(problem)s") % {"problem": message} if about_sender else message)
    elif field not in form.errors:
        form.add_error(field, message)


def _show_of_box(form: PackageForm, piece: int, path: str, message: str) -> None:
    lines, steps = form.lines_in(piece), path.split(".")
    # A batch's row may have had a line with nothing in it.
    if path.startswith("customs.lines.") and int(steps[2]) < len(lines):
        if steps[3] not in (line := lines[int(steps[2])]).errors:
            line.add_error(steps[3], message)
    elif path == "customs" or path.startswith("customs.lines."):
        named = _("Box %(piece)s: %(problem)s") % {"piece": piece, "problem": message}
        form.customs_problem = named if form.boxes else message
    elif steps[0] == "customs":
        _show(form, path, message)
    elif not (box := form.boxes[piece - 2]).errors:
        box.add_error("weight", message)


def focus_first_problem(form: PackageForm, otherwise: str | None) -> None:
    order = (*ADDRESS_FIELDS, "weight", "reference", "preset", *SIZE_FIELDS, *EXTRA_FIELDS, "currency")
    fields = [form.fields[name] for name in order if name in form.errors]
    for part in (*form.boxes, *form.lines):
        fields += [field for name, field in part.fields.items() if name in part.errors]
    if first := next(iter(fields), None):
        first.widget.attrs["autofocus"] = True
    elif otherwise and not form.customs_problem:
        form.fields[otherwise].widget.attrs["autofocus"] = True
