"""What fills in the package form: the address book, pasted addresses and each operator's preferences."""
