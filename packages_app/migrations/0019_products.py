from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0018_secret_request")]

    operations = [migrations.RenameModel("SkuWeight", "Product")]
