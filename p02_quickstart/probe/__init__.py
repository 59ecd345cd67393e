"""Will my endpoint work, and how do I configure it?"""
