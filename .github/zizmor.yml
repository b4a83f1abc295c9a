rules:
  unpinned-uses:
    config:
      policies:
        # The examples can't name a commit of a repository that is not published yet.
        OWNER/covkeeper: ref-pin
        "*": hash-pin
