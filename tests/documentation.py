"""The code blocks of the manual."""

import re
import textwrap


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```$", page.read_text(), re.S | re.M)
    return [textwrap.dedent(block) for _, block in found]
