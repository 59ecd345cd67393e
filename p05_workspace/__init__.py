"""Chapter 5: files as working memory."""
