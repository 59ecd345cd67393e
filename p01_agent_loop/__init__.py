"""Chapter 1: a chain, a ReAct loop or a deep agent?"""
