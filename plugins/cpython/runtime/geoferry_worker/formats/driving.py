"""What driving a reader and driving a writer have in common."""

from typing import Any

from pluginbuilder import FMEMappingFile


class Driver:
    def __init__(self, plugin: Any, mapping: FMEMappingFile, keyword: str) -> None:
        self.plugin = plugin
        self._mapping = mapping
        self._keyword = keyword

    def _optional(self, method: str, *arguments: object) -> Any:
        """Calls a method that a plugin without the base class may lack."""
        return getattr(self.plugin, method)(*arguments) if hasattr(self.plugin, method) else None

    def _overrides(self, base: type, method: str) -> bool:
        own = getattr(self.plugin, method, None)
        return own is not None and getattr(own, "__func__", own) is not getattr(base, method)
