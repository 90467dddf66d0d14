"""All that crosses between a machine and the chat: values, events, requests and errors."""
