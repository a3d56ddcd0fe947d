"""What real models did: their recorded replies and internals, and verdicts on what they say."""
