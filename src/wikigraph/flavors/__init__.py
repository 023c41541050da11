"""What is particular to each wiki tool. `Flavor` is the interface, and each other module is one tool."""
