"""Old spill logs. Their rows are releases that tell nobody, chase nobody and owe nothing."""
