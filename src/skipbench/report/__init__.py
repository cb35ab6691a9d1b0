"""From records to intervals, verdicts, tables, figures and pages. It knows no study."""
