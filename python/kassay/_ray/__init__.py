"""`kassay batch --ray`: carries orders, files and records between the batch and a judge on each device."""
