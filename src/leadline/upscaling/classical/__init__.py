"""The classical methods: splines in tension, and learning from patches."""
