"""`make drill`: the delivery contract on a real broker, while things are broken on purpose."""
