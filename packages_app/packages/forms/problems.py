"""Adding validation problems to the package form's fields, and focusing the first invalid field."""

from django.utils.translation import gettext_lazy as _

from packages_app.packages.forms.address import ADDRESS_FIELDS
from packages_app.packages.forms.initial import form_field_of
from packages_app.packages.forms.options import OPTION_FIELDS
from packages_app.packages.forms.package import EXTRA_FIELDS, SIZE_FIELDS, PackageForm


def show_problems(form: PackageForm, problems: dict[str, str]) -> None:
    """`problems` maps a path such as `recipient.city` to its message, as in `Invalid`."""
    for path, message in problems.items():
        if path.startswith("more_boxes."):
            index, box_path = path.split(".", 2)[1:]
            _add_box_error(form, int(index) + 2, box_path, message)
        elif path == "customs" or path.startswith("customs.lines."):
            _add_box_error(form, 1, path, message)
        else:
            _add_error(form, path, message)


def _add_error(form: PackageForm, path: str, message: str) -> None:
    field = form_field_of(path)
    if field not in form.fields or field in ("provider", "sender"):
        about_sender = path.startswith("sender.")
        form.add_error(None, _("Sender: %(problem)s") % {"problem": message} if about_sender else message)
    elif field not in form.errors:
        form.add_error(field, message)


def _add_box_error(form: PackageForm, piece: int, path: str, message: str) -> None:
    lines, parts = form.lines_of_box(piece), path.split(".")
    # A batch row may have an empty customs line, which the form does not show.
    if path.startswith("customs.lines.") and int(parts[2]) < len(lines):
        if parts[3] not in (line := lines[int(parts[2])]).errors:
            line.add_error(parts[3], message)
    elif path == "customs" or path.startswith("customs.lines."):
        with_box = _("Box %(piece)s: %(problem)s") % {"piece": piece, "problem": message}
        form.customs_problem = with_box if form.boxes else message
    elif parts[0] == "customs":
        _add_error(form, path, message)
    elif not (box := form.boxes[piece - 2]).errors:
        box.add_error("weight", message)


def focus_first_problem(form: PackageForm, default: str | None) -> None:
    order = (*ADDRESS_FIELDS, "weight", "reference", "preset", *SIZE_FIELDS, *OPTION_FIELDS, *EXTRA_FIELDS, "currency")
    fields = [form.fields[name] for name in order if name in form.errors]
    for subform in (*form.boxes, *form.lines):
        fields += [field for name, field in subform.fields.items() if name in subform.errors]
    if first := next(iter(fields), None):
        first.widget.attrs["autofocus"] = True
    elif default and not form.customs_problem:
        form.fields[default].widget.attrs["autofocus"] = True
