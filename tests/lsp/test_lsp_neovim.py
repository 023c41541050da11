"""The language server in a real Neovim, set up by the lines in the manual and worked by its own keys."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import REPOSITORY

STEPS = r"""
local seen = {}
local function keys(text) vim.api.nvim_feedkeys(vim.keycode(text), "mtx", false) end
local function await(what, holds) assert(vim.wait(120000, holds, 10), "There was no " .. what) end
local function underlined(rule)
  for _, each in ipairs(vim.diagnostic.get(0)) do
    if each.code == rule then
      return vim.api.nvim_buf_get_text(0, each.lnum, each.col, each.end_lnum, each.end_col, {})[1]
    end
  end
end
local function shows(name) return function() return vim.fn.expand("%:t") == name end end
vim.ui.select = function(items, _, choose) choose(items[1], 1) end
vim.ui.input = function(options, answer) seen.old_name = options.default; answer("Roof") end

vim.cmd.edit(vim.env.PAGE)
await("loose link", function() return underlined("loose-link") end)
keys("Go😀 é [[no/where]]<Esc>")
await("dead link", function() return underlined("dead-link") end)
seen.dead = underlined("dead-link")

keys("dd/Crown<CR>gra")
await("fix", function() return not underlined("loose-link") end)

-- Insert mode must last until the menu is there.
local poll = vim.uv.new_timer()
poll:start(10, 10, vim.schedule_wrap(function()
  if vim.fn.pumvisible() == 1 and poll:is_active() then
    poll:stop()
    vim.api.nvim_input("<C-n><C-y><Esc>")
  end
end))
vim.o.completeopt = "menuone,noselect"
vim.api.nvim_feedkeys(vim.keycode("Go😀😀 [[Tree Canopy#Li<C-x><C-o>"), "mtx!", false)
seen.completed = vim.api.nvim_get_current_line()

keys("0f[K")
await("hover", function() return vim.b.lsp_floating_preview end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, false)[1]

keys("<C-]>")
await("jump", shows("Tree Canopy.md"))
seen.arrived = vim.api.nvim_get_current_line()

keys("gggrn")
await("rename", shows("Roof.md"))
vim.cmd.wall()
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.SEEN)
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim 0.11 or later")
def test_a_page_is_checked_mended_completed_followed_and_renamed(folder, tmp_path):
    folder.configure("").write(
        {
            "index.md": "[[Shade]] [[Tree Canopy]]\n",
            "Tree Canopy.md": "---\naliases: [Crown]\n---\n# Tree Canopy\n\n## Limits\n\nText.\n",
            "Shade.md": "# Shade\r\n\r\n😀😀 [[Crown]]\r\n",
        }
    )
    manual = (REPOSITORY / "docs" / "editors.md").read_text(encoding="utf-8")
    (tmp_path / "init.lua").write_text(re.search(r"(?s)```lua\n(.*?)```", manual)[1])
    (tmp_path / "steps.lua").write_text(STEPS, encoding="utf-8")
    homes = {f"XDG_{each}_HOME": str(tmp_path / each) for each in ("CACHE", "DATA", "STATE")}
    run = "lua local ok, cause = pcall(dofile, 'steps.lua'); print(cause); vim.cmd(ok and 'qall!' or 'cquit')"
    done = subprocess.run(
        ["nvim", "--headless", "-n", "-u", "init.lua", "-c", run],
        cwd=tmp_path,
        env=os.environ | homes | {"PAGE": str(folder.wiki / "Shade.md"), "SEEN": "seen.json"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "seen.json").read_bytes()) == {
        "dead": "[[no/where]]",
        "completed": "😀😀 [[Tree Canopy#Limits]]",
        "hover": "**Tree Canopy**",
        "arrived": "## Limits",
        "old_name": "Tree Canopy",
    }
    assert sorted(each.name for each in folder.wiki.iterdir()) == ["Roof.md", "Shade.md", "index.md"]
    shade = "# Shade\r\n\r\n😀😀 [[Roof|Crown]]\r\n😀😀 [[Roof#Limits]]\r\n"
    assert (folder.wiki / "Shade.md").read_bytes() == shade.encode()
    assert (folder.wiki / "index.md").read_text() == "[[Shade]] [[Roof]]\n"
