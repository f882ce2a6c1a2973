"""Each feature through each interface, on inputs of awkward shapes at growing sizes."""
