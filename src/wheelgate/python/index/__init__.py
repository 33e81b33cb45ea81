"""The summaries of one wheel, joined: what each name stands for, and what imports what."""
