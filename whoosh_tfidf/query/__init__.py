"""What is asked, as frozen data: a query tree and a request. Nothing here knows an array."""
