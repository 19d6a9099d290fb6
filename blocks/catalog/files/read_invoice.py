from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Files, SeesSecrets
from blocks.services.documents.base import Options
from blocks.services.files import one_file

SAMPLE = {
    "number": "INV-1042",
    "date": "2026-01-31",
    "due_date": "2026-03-02",
    "supplier": "Alder Paper Ltd",
    "order_number": "PO-77",
    "currency": "GBP",
    "net": "100.00",
    "tax": "20.00",
    "total": "120.00",
    "lines": [{"description": "Paper", "quantity": "5", "unit_price": "20.00", "amount": "100.00"}],
    "source": "page",
    "doubts": [],
    "credit_note": False,
}


class ReadInvoice(Block):
    """Read an invoice's number, date, supplier, amounts and lines. What is in doubt stays empty."""

    spec = Spec(
        "read_invoice",
        "Read an invoice",
        Group.DATA,
        "receipt",
        position=12,
        sample=SAMPLE,
        keywords="bill receipt PDF",
    )

    file: Files = Field(title="Invoice", description="A PDF, a scan, or an e-invoice's XML.")
    use_model: Annotated[bool, Advanced()] = Field(
        True, title="Ask the model about doubts", description="Only if one is set."
    )
    password: Annotated[str | None, SeesSecrets(), Advanced()] = Field(
        None, title="Password of the file", description="Use a stored secret."
    )
    ocr_language: Annotated[str, Advanced()] = Field(
        "eng", title="Language of scans", description="Like eng, deu or deu+fra."
    )

    @classmethod
    def reads_scans(cls, data: BlockData) -> bool:
        return True

    async def run(self, ctx: Context) -> dict[str, Any]:
        from blocks.services.documents.invoices import reading, second_opinion
        from blocks.services.documents.subprocess_reader import read_apart

        file = await one_file(ctx, self.file)
        options = Options(password=self.password, ocr_language=self.ocr_language)
        invoice = await read_apart(ctx, file, reading.read, options)
        has_model = ctx.settings.model or ctx.run.workflow.model
        if self.use_model and has_model and invoice.source != "xml":
            try:
                if settled := await second_opinion.settle_doubts(ctx, invoice):
                    ctx.log(f"The model settled: {', '.join(settled)}.")
            except BlockError as error:
                ctx.log(f"The doubts stay, as the model could not be asked. {error}")
        value = invoice.as_value()
        if invoice.differs_from_page:
            ctx.warn(f'The XML in "{file["filename"]}" has a number that its page does not show.')
        if unread := [name for name in ("number", "date", "total") if value[name] is None]:
            ctx.warn(f'"{file["filename"]}" leaves in doubt: {", ".join(unread)}.')
        read = " ".join(filter(None, (value["number"], value["total"], value["currency"])))
        doubts = f"In doubt: {', '.join(invoice.doubts)}" if invoice.doubts else ""
        ctx.summarize(". ".join(filter(None, (read, doubts))))
        return value
