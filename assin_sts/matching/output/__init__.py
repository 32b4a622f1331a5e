"""The tables, reasons and reports that a run writes."""
