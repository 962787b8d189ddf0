"""The pages on which admins connect shops, and what operators see of them."""
