"""Compare short records, such as names, products and addresses, word by word.

The record feature groups and the matcher both use this package. Saved models depend on its values,
which `tests/features/test_record_groups.py` pins: a change needs new group names, with the old
behaviour kept.
"""
