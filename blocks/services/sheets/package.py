"""An xlsx file as the XML parts that it is made of. A part that is not changed keeps its bytes."""

import io
import posixpath
import zipfile
from collections.abc import Iterator

from lxml import etree

from blocks.services.documents import archives
from blocks.services.documents.base import UnreadableFileError

Element = etree._Element
WORKBOOK = "xl/workbook.xml"


class Package:
    def __init__(self, content: bytes) -> None:
        with archives.damage_explained(), zipfile.ZipFile(io.BytesIO(content)) as archive:
            archives.require_small(archive)
            self.parts = {archives.part_name(n): archive.read(n) for n in archive.namelist()}
        self._parsed: dict[str, Element] = {}
        self._changed: set[str] = set()

    def xml(self, name: str) -> Element:
        if name not in self._parsed:
            parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
            try:
                self._parsed[name] = etree.fromstring(self.parts[name], parser)
            except (etree.XMLSyntaxError, KeyError):
                hint = "Open it in Excel and save it again."
                raise UnreadableFileError(f"Its part {name} is damaged.", hint) from None
        return self._parsed[name]

    def changing(self, name: str) -> Element:
        self._changed.add(name)
        return self.xml(name)

    def links(self, name: str) -> Iterator[tuple[str, str, str]]:
        """The id, the kind (like "table") and the name of each part that a part refers to."""
        if _links_part(name) not in self.parts:
            return
        by_lower_case = {part.lower(): part for part in self.parts}
        for link in self.xml(_links_part(name)).iterchildren("{*}Relationship"):
            path = posixpath.join("/", posixpath.dirname(name), link.get("Target", ""))
            target = posixpath.normpath(path).lstrip("/")
            kind = link.get("Type", "").rpartition("/")[2]
            yield link.get("Id", ""), kind, by_lower_case.get(target.lower(), target)

    def sheets(self) -> dict[str, str]:
        """Each sheet's part, by the sheet's name."""
        parts = {link: part for link, _, part in self.links(WORKBOOK)}
        return {
            sheet.get("name", ""): parts[link]
            for sheet in self.xml(WORKBOOK).iter("{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and parts.get(link) in self.parts
        }

    def drop_calculation_order(self) -> None:
        """Excel makes this list of formulas anew, and calls the file damaged if it is wrong."""
        for link, kind, part in list(self.links(WORKBOOK)):
            if kind == "calcChain":
                self.parts.pop(part, None)
                for name in (_links_part(WORKBOOK), "[Content_Types].xml"):
                    root = self.changing(name)
                    for entry in list(root):
                        if entry.get("Id") == link or entry.get("PartName") == f"/{part}":
                            root.remove(entry)

    def content(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, part in self.parts.items():
                if name in self._changed:
                    xml = self._parsed[name]
                    part = etree.tostring(
                        xml, xml_declaration=True, encoding="UTF-8", standalone=True
                    )
                archive.writestr(name, part)
        return packed.getvalue()


def _links_part(name: str) -> str:
    folder, filename = posixpath.split(name)
    return f"{folder}/_rels/{filename}.rels"


def new_element(beside: Element, name: str, /, **attributes: str) -> Element:
    """In the same namespace."""
    namespace = etree.QName(beside).namespace
    return beside.makeelement(etree.QName(namespace, name).text, attributes)
