"""The models of a service on Ascend NPUs: Motor's files, and our options beside them."""
