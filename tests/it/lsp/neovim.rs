//! Real Neovim, set up as `docs/editors.md` says, refactors through the server.

use std::fs;

use crate::support::{Project, repository, run};

/// Runs `script` after the documented set-up and `neovim.lua`. A failed `assert` fails the test.
#[track_caller]
fn drive(project: &Project, script: &str) {
    let manual = fs::read_to_string(repository("docs/editors.md")).unwrap();
    let setup = manual.split("```lua").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let setup = setup.replace("'resect', 'lsp'", "vim.env.RESECT, 'lsp'");
    let file = project.root().with_file_name("test.lua");
    fs::write(&file, [&setup, include_str!("neovim.lua"), script].concat()).unwrap();

    let mut nvim = project.command("nvim");
    nvim.args(["--clean", "-n", "--cmd", "let g:loaded_python3_provider=0", "-l"]).arg(file);
    nvim.env("RESECT", env!("CARGO_BIN_EXE_resect"))
        .env("XDG_STATE_HOME", project.root().with_file_name("state"));
    let ended = run(&mut nvim, "");
    assert_eq!(ended.status, Some(0), "{}", ended.stderr);
}

#[test]
fn it_renames_extracts_and_inlines_in_unsaved_buffers() {
    let project = Project::new([
        ("pyproject.toml", ""),
        (
            "cart.py",
            "def total(items, rate):\n    net = sum(items)\n    tax = net * rate\n    print(net + tax)\n",
        ),
        ("main.py", "from cart import total\n"),
        ("report.py", "\u{feff}import cart; print('🙂', cart.total)\r\n"),
    ]);
    let on_disk = project.files();
    let script = r#"
        open('main.py')
        keys('Goprint("é🙂", total([1], 2))<Esc>Ft')
        rename('amount')
        expect('main.py', { 'from cart import amount', 'print("é🙂", amount([1], 2))' })
        expect('report.py', { "import cart; print('🙂', cart.amount)" })

        open('cart.py')
        keys('3G^')
        pick('refactor.inline.variable')
        expect('cart.py', { 'def amount(items, rate):', '    net = sum(items)', '    print(net + net * rate)' })

        keys('3GV')
        pick('refactor.extract.function')
        local text = table.concat(lines('cart.py'), '\n')
        local name = assert(text:match('def ([%w_]+)%(rate, net%):\n    print%(net %+ net %* rate%)'), text)
        assert(text:find('    net = sum(items)\n    ' .. name .. '(rate, net)', 1, true), text)
    "#;
    drive(&project, script);
    assert_eq!(project.files(), on_disk);
}

#[test]
fn it_asks_about_each_uncertain_site_and_a_no_spares_only_that_one() {
    let classes = "class Cart:\n    def total(self): ...\nclass Bill:\n    def total(self): ...\n";
    let uses = "def show(x, y):\n    x.total(), Cart().total(), y.total(), Cart.total\n";
    let project = Project::new([("pyproject.toml", String::new()), ("a.py", format!("{classes}{uses}"))]);
    let script = r#"
        local asked = 0
        vim.fn.confirm = function(question)
            asked = asked + 1
            return question:find('a.py:6:6', 1, true) and 2 or 1
        end
        open('a.py')
        keys('2Gft')
        rename('amount')
        assert(asked == 2, asked)
        assert(lines('a.py')[2] == '    def amount(self): ...')
        assert(lines('a.py')[6] == '    x.total(), Cart().amount(), y.amount(), Cart.amount', lines('a.py')[6])
    "#;
    drive(&project, script);
}

#[test]
fn it_applies_a_previewed_plan_that_creates_and_moves_files() {
    let project = Project::new([
        ("pyproject.toml", ""),
        ("main.py", "from tax import RATE\n"),
        ("tax.py", "RATE = 1\nNAME = 'tax'\n"),
    ]);
    let script = r#"
        open('main.py')
        local client = vim.lsp.get_clients({ name = 'resect' })[1]
        local answer = client:request_sync('resect/preview', { plan = { instructions = {
            { id = 'a', action = 'move_symbol', source_file = 'tax.py', target_file = 'rates.py', symbol_name = 'RATE' },
            { id = 'b', action = 'move_file', source_file = 'tax.py', target_file = 'vat.py' },
        } } }, PATIENCE).result
        vim.lsp.util.apply_workspace_edit(assert(answer.edit, vim.inspect(answer)), client.offset_encoding)
        vim.cmd('silent wall')
    "#;
    drive(&project, script);
    let expected = [
        ("main.py", "from rates import RATE\n"),
        ("pyproject.toml", ""),
        ("rates.py", "RATE = 1\n"),
        ("vat.py", "NAME = 'tax'\n"),
    ];
    assert_eq!(project.files(), expected.map(|(path, text)| (path.to_owned(), text.into())).into());
}
