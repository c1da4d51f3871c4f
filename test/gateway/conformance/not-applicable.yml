server:
  # The gateway passes no request from the upstream on to the client.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # The gateway serves stdio only.
  - dns-rebinding-protection
