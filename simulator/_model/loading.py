"""Runs a user's Python file afresh, with the helpers beside it, and remembers what was read."""

import importlib
import importlib.machinery
import importlib.util
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from simulator import _inputs
from simulator._errors import FairdiceError, blame, is_library_file, suggest
from simulator._model.outside_play import outside_play

SOURCE = "__fairdice_source__"  # The text that a module was made from: its file may have changed since.
_OUR_PACKAGES = ("simulator", "strategies")


class _FreshLoader(importlib.machinery.SourceFileLoader):
    """Skips .pyc files, which miss an edit made within the same second."""

    def __init__(self, name: str, path: str, read: dict[str, str]) -> None:
        super().__init__(name, path)
        self._read = read

    def exec_module(self, module: ModuleType) -> None:
        content = Path(self.path).read_bytes()
        self._read[self.path] = _inputs.digest(content)
        _inputs.note(self.path, "code of the game")
        linecache.checkcache(self.path)
        code: CodeType = compile(content, self.path, "exec", dont_inherit=True)
        setattr(module, SOURCE, importlib.util.decode_source(content))
        with outside_play(code, vars(module)):
            exec(code, vars(module))


class Workspace:
    """The user's files of one command. Each runs once, so a game and a strategy that imports it share its classes."""

    def __init__(self) -> None:
        self.hashes: dict[str, str] = {}
        self._by_path: dict[Path, ModuleType] = {}
        self._by_name: dict[str, ModuleType] = {}
        self._folder = Path()

    def load(self, file: str | Path) -> ModuleType:
        path = Path(file).expanduser().resolve()
        if not path.is_file():
            near = [other.name for other in path.parent.glob("*.py")]
            raise FairdiceError(f"There is no file '{file}'. {suggest(path.name, near) if near else 'Check the path.'}")
        if path not in self._by_path:
            name = f"_fairdice_user_{path.stem}"
            spec = importlib.util.spec_from_loader(name, _FreshLoader(name, str(path), self.hashes))
            assert spec and spec.loader
            module = importlib.util.module_from_spec(spec)
            try:
                with self._importing_beside(path), redirect_stdout(sys.stderr):
                    sys.modules[name] = self._by_name[name] = module
                    spec.loader.exec_module(module)
            except (Exception, SystemExit) as error:
                hint = " Import from `simulator`." if getattr(error, "name", "") == "fairdice" else ""
                raise FairdiceError(blame(error, str(file)) + hint) from error
            self._by_path[path] = module
            if path.stem not in _OUR_PACKAGES and not _is_installed(path.stem):
                self._by_name[path.stem] = module
        return self._by_path[path]

    @contextmanager
    def _importing_beside(self, path: Path) -> Iterator[None]:
        """Imports helper modules afresh and then removes them, so that two checkouts can be loaded side by side."""
        self._folder = path.parent
        users_modules = {*self._by_name, *self._helpers_among(set(sys.modules))}
        shadowed = {name: sys.modules.pop(name) for name in users_modules if name in sys.modules}
        sys.modules.update(self._by_name)
        sys.meta_path.insert(0, self)
        importlib.invalidate_caches()
        before = set(sys.modules)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in self._helpers_among(set(sys.modules) - before):
                self._by_name[name] = sys.modules[name]
            for name, module in self._by_name.items():
                sys.modules.pop(name, None)
                if hasattr(module, SOURCE):
                    self._by_path.setdefault(Path(str(module.__file__)), module)
            sys.modules.update(shadowed)

    def _helpers_among(self, modules: set[str]) -> set[str]:
        """The modules that lie beside the user's file. Checks the disk once per package, as there are thousands."""
        packages = {name.partition(".")[0] for name in modules}
        helpers = {package for package in packages if self._is_helper(package)}
        return {name for name in modules if name.partition(".")[0] in helpers}

    def _is_helper(self, name: str) -> bool:
        if name in (*_OUR_PACKAGES, "__main__") or name in sys.stdlib_module_names:
            return False
        beside = (self._folder / f"{name}.py").is_file() or any((self._folder / name).glob("*.py"))
        return beside and not _is_installed(name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        if not self._is_helper(name.partition(".")[0]):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path or [str(self._folder)])
        if spec and spec.origin and spec.origin.endswith(".py"):
            spec.loader = _FreshLoader(name, spec.origin, self.hashes)
        return spec


def _is_installed(name: str) -> bool:
    folders = [folder for folder in sys.path if is_library_file(folder)]
    return name in sys.stdlib_module_names or importlib.machinery.PathFinder.find_spec(name, folders) is not None
