"""Building and uploading the Arduino sketch."""
